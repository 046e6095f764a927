// The server sends keep-alives while it works, so a silence this long means a dead connection.
const SILENCE_MS = 60_000;

/** A failed request. The status is 0 when no complete answer came. */
export class ApiError extends Error {
  constructor(status) {
    super(`ShopAgent request failed with status ${status}`);
    this.status = status;
  }
}

/** One person's requests. Once closed, it sends nothing more, under anybody's token. */
export class Api {
  #server;
  #identity;
  #closed = false;
  #running = new Set();

  constructor(server, identity) {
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
      const path = `api/sessions/${encodeURIComponent(sessionId)}/messages?after=${after}`;
      const page = await this.#request(path, undefined, (response) => response.json());
      messages.push(...page.results);
      if (!page.next || !page.results.length) return messages;
      after = page.results.at(-1).id;
    }
  }

  /** Runs one turn, reporting each event on the way, and returns the final reply. */
  chat(body, onEvent) {
    return this.#request("api/chat/stream", body, async (response, heard) => {
      const session = response.headers.get("ShopAgent-Session");
      if (session) onEvent("start", { session_id: decodeURIComponent(session) });
      for await (const { name, data } of readEvents(response.body, heard)) {
        if (name === "final") return data;
        onEvent(name, data);
      }
      throw new ApiError(0);
    });
  }

  async #request(path, body, read) {
    const controller = new AbortController();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(), SILENCE_MS);
    };
    this.#running.add(controller);
    try {
      heard();
      let response = await this.#fetch(path, body, controller.signal);
      if (response.status === 401 && (await this.#identity.refresh())) {
        response = await this.#fetch(path, body, controller.signal);
      }
      if (!response.ok) throw new ApiError(response.status);
      return await read(response, heard);
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError(0);
    } finally {
      clearTimeout(timer);
      this.#running.delete(controller);
    }
  }

  #fetch(path, body, signal) {
    if (this.#closed) throw new ApiError(0);
    const { token } = this.#identity;
    return fetch(new URL(path, this.#server), {
      method: body ? "POST" : "GET",
      headers: {
        ...(body && { "Content-Type": "application/json" }),
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      body: body && JSON.stringify(body),
      credentials: "omit",
      cache: "no-store",
      signal,
    });
  }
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
