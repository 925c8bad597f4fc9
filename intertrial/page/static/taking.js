// Downloads and copied commands. Each waits for the server to catch up with the latest choices,
// so it is of what the page goes on to show.

let latest = null; // the server's answer to those choices, once there is one
let waiters = [];

export function follow(state) {
  latest = state;
  if (state) waiters = waiters.filter((isDone) => !isDone());
}

function whenReady(theory, needsResults) {
  return new Promise((resolve, reject) => {
    waiters.push(() => {
      const run = latest.runs[theory];
      if (run && needsResults && ["waiting", "running"].includes(run.state)) return false;
      if (run && !(needsResults && run.state)) resolve({ ...latest, command: run.command });
      else reject(new Error("The theory did not run with these choices, so nothing was taken."));
      return true;
    });
    follow(latest);
  });
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export async function download(theory, what) {
  const { downloads, turn } = await whenReady(theory, what !== "protocol");
  const reply = await fetch(`${downloads}&${new URLSearchParams({ what, theory, turn })}`);
  if (!reply.ok) throw new Error(await reply.text());
  const name = reply.headers.get("Content-Disposition").split("''")[1];
  save(await reply.blob(), decodeURIComponent(name));
}

// Some browsers let only the click itself write to the clipboard, so it is given a promise.
export async function copy(theory) {
  const type = "text/plain";
  const blob = whenReady(theory, false).then(({ command }) => new Blob([command], { type }));
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ [type]: blob })])]);
}
