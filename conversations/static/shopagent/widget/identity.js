/** Who is chatting: a guest (null), or the buyer that the shop's token names. */
export class Identity {
  buyer = null;
  token = null;
  settled = Promise.resolve();
  #provider = null;
  #latest = 0;
  #onChange;

  constructor({ onChange }) {
    this.#onChange = onChange;
  }

  /** Takes a token, a function that fetches one, or null for a guest. */
  use(source) {
    this.#provider = typeof source === "function" ? source : null;
    const adopted = this.#adopt(source);
    this.settled = adopted.catch(() => {});
    return adopted;
  }

  /** Asks the shop for a new token, and says whether one came. */
  async refresh() {
    const stale = this.token;
    if (this.#provider) this.use(this.#provider);
    await this.settled;
    return this.token !== stale;
  }

  async #adopt(source) {
    const attempt = ++this.#latest;
    const token = (typeof source === "function" ? await source() : source) || null;
    // A slow provider must not sign back in somebody who has signed out meanwhile.
    if (attempt !== this.#latest) return;
    const buyer = token && subjectOf(token);
    const changed = buyer !== this.buyer;
    this.token = buyer && token;
    this.buyer = buyer;
    if (changed) this.#onChange();
    if (token && !buyer) throw new Error("ShopAgent: the buyer token is not a JWT with a `sub`.");
  }
}

// Unverified, and used only to tell one buyer from the next. The server checks the signature.
function subjectOf(token) {
  try {
    const payload = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(payload), (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes)).sub || null;
  } catch {
    return null;
  }
}
