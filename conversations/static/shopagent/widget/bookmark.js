/** All that the browser keeps for a person: their session's id and how far they have read. */
export class Bookmark {
  #key;
  #inMemory = {};

  constructor(server, buyer) {
    this.isGuest = buyer === null;
    this.#key = `shopagent:${server}:${this.isGuest ? "guest" : digest(String(buyer))}`;
  }

  get sessionId() {
    return this.#load().sessionId ?? null;
  }

  get readId() {
    return this.#load().readId ?? 0;
  }

  update(changes) {
    this.#inMemory = { ...this.#load(), ...changes };
    withStorage((storage) => storage.setItem(this.#key, JSON.stringify(this.#inMemory)));
  }

  forget() {
    this.#inMemory = {};
    withStorage((storage) => storage.removeItem(this.#key));
  }

  #load() {
    return withStorage((storage) => JSON.parse(storage.getItem(this.#key))) ?? this.#inMemory;
  }
}

// Storage throws where it is blocked or full. The chat then lasts as long as the page.
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

// FNV-1a. A buyer id may be an e-mail address, which should not be left behind in the browser.
function digest(text) {
  let hash = 0x811c9dc5;
  for (const character of text) hash = Math.imul(hash ^ character.codePointAt(0), 0x01000193);
  return (hash >>> 0).toString(36);
}
