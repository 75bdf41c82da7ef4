// Requests to the server, and the sign that it is busy.

export const words = JSON.parse(document.body.dataset.words);

const busy = document.getElementById("busy");
const doing = document.getElementById("doing");
const running = new Set();

/** A failure whose message is meant for the user. */
export class Problem extends Error {}

/** Requests of one kind. A newer one ends the older, whose answer then never arrives. */
export class Channel {
  #controller = new AbortController();

  constructor({ silent = false } = {}) {
    this.silent = silent;
  }

  cancel() {
    this.#controller.abort();
  }

  upload(file) {
    if (file.size > Number(document.body.dataset.limit)) return Promise.reject(new Problem(words.too_large));
    return this.#post("upload", { name: file.name }, file, words.uploading);
  }

  ask(path, question) {
    return this.#post(path, {}, JSON.stringify(question), words.working);
  }

  async #post(path, query, body, firstWords) {
    this.cancel();
    const controller = (this.#controller = new AbortController());
    const { signal } = controller;
    const address = `${path}?${new URLSearchParams({ ...query, lang: document.documentElement.lang })}`;
    if (!this.silent) began(controller, firstWords);
    let answer = {};
    try {
      for await (answer of lines(await fetch(address, { method: "POST", body, signal }))) {
        if (answer.doing && !this.silent && doing.textContent !== answer.doing) doing.textContent = answer.doing;
      }
    } catch {
      answer = {};
    } finally {
      running.delete(controller);
      setTimeout(settle); // one request often follows another
    }
    signal.throwIfAborted();
    if (!("result" in answer)) throw new Problem(answer.error ?? words.lost);
    return answer.result;
  }
}

function began(controller, text) {
  running.add(controller);
  if (busy.hidden) doing.textContent = text;
  settle();
}

function settle() {
  busy.hidden = !running.size;
  document.getElementById("view").setAttribute("aria-busy", Boolean(running.size));
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const whole = (rest + piece.value).split("\n");
    rest = whole.pop();
    for (const line of whole) yield JSON.parse(line);
  }
  if (rest) yield JSON.parse(rest);
}
