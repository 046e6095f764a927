// The server sends keep-alives while it works, so a silence this long means a dead connection.
const SILENCE_MS = 60_000;

/** A failed request. The status is 0 when no complete answer came. */
export class ApiError extends Error {
  constructor(status, detail) {
    super(`ShopAgent request failed with status ${status}`);
    this.status = status;
    this.detail = detail;
  }
}

/** One person's requests. Once closed, it sends nothing more, under anybody's token. */
export class Api {
  #server;
  #identity;
  #language;
  #closed = false;
  #running = new Set();

  constructor(server, identity, language) {
    this.#language = language;
    this.#server = server;
    this.#identity = identity;
  }

  close() {
    this.#closed = true;
    for (const controller of this.#running) controller.abort();
  }

  /** The session's messages with an id above `after`, oldest first. */
  async messages(sessionId, after) {
    const messages = [];
    for (;;) {
      const path = `${sessionPath(sessionId)}/messages?after=${after}`;
      const page = await this.#request(path, {}, asJson);
      messages.push(...page.results);
      if (!page.next || !page.results.length) return messages;
      after = page.results.at(-1).id;
    }
  }

  /** Runs one turn, reporting each event on the way, and returns the final reply. */
  chat(body, onEvent) {
    return this.#request("api/chat/stream", { body }, async (response, heard) => {
      const session = response.headers.get("ShopAgent-Session");
      if (session) onEvent("start", { session_id: decodeURIComponent(session) });
      for await (const { name, data } of readEvents(response.body, heard)) {
        if (name === "final") return data;
        onEvent(name, data);
      }
      throw new ApiError(0);
    });
  }

  /** Sends a photo, reporting the share that has gone, and returns its message. */
  upload(sessionId, file, onProgress) {
    return this.#request(`${sessionPath(sessionId)}/photos`, { file, onProgress }, asJson);
  }

  /** An `<img>` cannot send the token, so photos are fetched as blobs. */
  photo(path) {
    return this.#request(`.${path}`, {}, (response) => response.blob());
  }

  rate(sessionId, reply_id, rating) {
    const body = { reply_id, rating };
    return this.#request(`${sessionPath(sessionId)}/ratings`, { body }, asJson);
  }

  async #request(path, content, read) {
    const controller = new AbortController();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(), SILENCE_MS);
    };
    this.#running.add(controller);
    try {
      heard();
      const send = () => this.#fetch(path, content, controller.signal, heard);
      let response = await send();
      if (response.status === 401 && (await this.#identity.refresh())) response = await send();
      if (!response.ok) {
        const refusal = await response.json().catch(() => null);
        throw new ApiError(response.status, refusal?.detail);
      }
      return await read(response, heard);
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError(0);
    } finally {
      clearTimeout(timer);
      this.#running.delete(controller);
    }
  }

  #fetch(path, { body, file, onProgress }, signal, heard) {
    if (this.#closed) throw new ApiError(0);
    const { token } = this.#identity;
    const url = new URL(path, this.#server);
    const headers = {
      "Accept-Language": this.#language,
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    };
    if (file) {
      return sendFile(url, file, headers, signal, (share) => {
        heard();
        onProgress(share);
      });
    }
    return fetch(url, {
      method: body ? "POST" : "GET",
      headers,
      body: body && JSON.stringify(body),
      credentials: "omit",
      cache: "no-store",
      signal,
    });
  }
}

const sessionPath = (sessionId) => `api/sessions/${encodeURIComponent(sessionId)}`;
const asJson = (response) => response.json();

// fetch cannot report an upload's progress.
function sendFile(url, file, headers, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = request.onabort = reject;
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

// EventSource can neither POST nor send a token.
async function* readEvents(stream, heard) {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    heard();
    const blocks = (unfinished + decoder.decode(chunk.value, { stream: true })).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const lines = block.split("\n");
      const field = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      const name = field("event:")?.trim();
      if (name) yield { name, data: JSON.parse(field("data:")) };
    }
  }
}
