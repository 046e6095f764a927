export const MAX_LENGTH = 2000;

/**
 * One person's messages, kept in step with the server. Knows nothing of the page.
 *
 * A message has the fields that the server lists. One that was written here also has `request`,
 * and `delivery` ("queued", "sending" or "failed", with `failure`) until the server has it. A photo
 * that was chosen here has its file in `request`, and `progress` from 0 to 1.
 */
export class Conversation {
  messages = [];
  /** The reply being written: `{question, text, tool}`, or null. */
  draft = null;
  #api;
  #bookmark;
  #language;
  #onChange;
  #onActivity;
  #photoUrls = [];
  #syncedId = 0;
  #repliesShown = 0;
  #ended = false;
  #work = Promise.resolve();

  constructor({ api, bookmark, language, onChange, onActivity }) {
    this.#api = api;
    this.#bookmark = bookmark;
    this.#language = language;
    this.#onChange = onChange;
    this.#onActivity = onActivity;
  }

  get unread() {
    const { readId } = this.#bookmark;
    return this.messages.filter(({ role, id }) => role !== "buyer" && id > readId).length;
  }

  get isWithPerson() {
    return this.messages.findLast(({ notice }) => notice)?.notice === "joined";
  }

  get isGuest() {
    return this.#bookmark.isGuest;
  }

  markRead() {
    if (!this.unread) return;
    this.#bookmark.update({ readId: Math.max(...this.messages.map(({ id }) => id ?? 0)) });
  }

  ask(text) {
    const question = text.trim();
    if (question) this.#write(question, { question });
  }

  attach(file) {
    this.#write("", { file });
  }

  /** An address for a message's photo, which lasts until the conversation ends. */
  async photoUrl({ request, photo }) {
    const url = URL.createObjectURL(request?.file ?? (await this.#api.photo(photo)));
    this.#photoUrls.push(url);
    return url;
  }

  /** `rating` is "up", "down" or null. It shows at once, and is taken back if it is not saved. */
  rate(reply, rating) {
    const before = reply.rating;
    const show = (shown) => {
      reply.rating = shown;
      this.#onChange();
    };
    show(rating);
    this.#inTurn(() =>
      this.#api.rate(this.#bookmark.sessionId, reply.id, rating).then(
        () => show(rating),
        () => show(before),
      ),
    );
  }

  /** `decision` is "confirm" or "decline"; `label` is how the buyer's message reads. */
  decide(proposal, decision, label) {
    if (!this.isDeciding(proposal)) this.#write(label, { [decision]: proposal.id });
  }

  isDeciding({ id }) {
    return this.messages.some(
      ({ request, delivery }) =>
        ["queued", "sending"].includes(delivery) && [request.confirm, request.decline].includes(id),
    );
  }

  /** Sends under the same `message_id` each time, so that the server runs it only once. */
  send(message) {
    message.delivery = "queued";
    this.#onChange();
    this.#inTurn(() => this.#deliver(message));
  }

  /** Fetches what is new: history, staff replies and refund outcomes. */
  sync() {
    return this.#inTurn(() => this.#fetchNews());
  }

  end() {
    this.#ended = true;
    this.#api.close();
    for (const url of this.#photoUrls) URL.revokeObjectURL(url);
  }

  // One request at a time keeps a burst of messages in the order in which they were written.
  #inTurn(job) {
    this.#work = this.#work.then(() => this.#ended || job()).catch(console.error);
    return this.#work;
  }

  #write(text, request) {
    const message = { role: "buyer", text, request, message_id: randomId() };
    message.repliesSeen = this.#repliesShown;
    this.messages.push(message);
    this.send(message);
  }

  async #deliver(message) {
    if (!this.#bookmark.sessionId && !this.#bookmark.isGuest) {
      this.#bookmark.update({ sessionId: randomId() });
    }
    message.delivery = "sending";
    if (message.request.file) return await this.#upload(message);
    this.draft = { question: message, text: "", tool: null };
    this.#onChange();
    const mayBeSettled = this.#openProposals().length > 0;
    try {
      const body = this.#bodyOf(message);
      this.#accept(message, await this.#api.chat(body, (name, data) => this.#hear(name, data)));
    } catch (error) {
      if (error.status === 404 && message.request.question && this.#dropLostSession()) {
        return await this.#deliver(message);
      }
      Object.assign(message, { delivery: "failed", failure: error.status });
    }
    this.draft = null;
    if (mayBeSettled && !message.delivery) await this.#fetchNews();
    this.#onChange();
    this.#onActivity();
  }

  async #upload(message) {
    const onProgress = (progress) => {
      message.progress = progress;
      this.#onChange();
    };
    onProgress(0);
    try {
      const { sessionId } = this.#bookmark;
      const stored = await this.#api.upload(sessionId, message.request.file, onProgress);
      Object.assign(message, stored, { delivery: null });
    } catch ({ status, detail }) {
      // Sending a refused photo again cannot help, so the server's reason stands in for the button.
      const refusal = status === 400 ? detail : null;
      Object.assign(message, { delivery: "failed", failure: status, refusal });
    }
    this.#onChange();
    this.#onActivity();
  }

  #bodyOf(message) {
    return {
      ...message.request,
      message_id: message.message_id,
      session_id: this.#bookmark.sessionId ?? undefined,
      language: this.#language,
      // A "yes" that waited here must not confirm a proposal that came after it was typed.
      typed_ahead: message.repliesSeen < this.#repliesShown || undefined,
    };
  }

  #hear(name, data) {
    if (name === "start") this.#bookmark.update({ sessionId: data.session_id });
    if (name === "tool_start") this.draft.tool = data.name;
    if (name === "text")
      Object.assign(this.draft, { text: this.draft.text + data.delta, tool: null });
    if (name === "reset") this.draft.text = "";
    this.#onChange();
  }

  #accept(message, { session_id, reply_id, answer, citations, proposal, choices, stop_reason }) {
    this.#bookmark.update({ sessionId: session_id });
    message.delivery = null;
    message.withStaff = stop_reason === "with_staff";
    if (!answer || this.messages.some(({ id }) => id === reply_id)) return;
    const reply = { id: reply_id, role: "agent", text: answer, citations, proposal, choices };
    this.#insert({ ...reply, can_rate: true }, this.messages.indexOf(message) + 1);
  }

  async #fetchNews() {
    const { sessionId } = this.#bookmark;
    if (!sessionId) return;
    // An open proposal is read again, since it can be settled elsewhere or expire.
    const after = Math.min(this.#syncedId, ...this.#openProposals().map(({ id }) => id - 1));
    let stored;
    try {
      stored = await this.#api.messages(sessionId, after);
    } catch (error) {
      if (error.status === 404) this.#dropLostSession();
      return;
    }
    for (const message of stored) this.#merge(message);
    if (stored.at(-1)?.id > this.#syncedId) {
      this.#syncedId = stored.at(-1).id;
      this.#onActivity();
    }
    if (stored.length) this.#onChange();
  }

  #merge(stored) {
    const known = this.messages.find(
      ({ id, message_id }) => id === stored.id || (message_id && message_id === stored.message_id),
    );
    if (known) {
      Object.assign(known, stored);
      if (known.delivery === "failed") known.delivery = null;
      return;
    }
    const isLater = ({ id, delivery }) => (id ? id > stored.id : delivery !== "failed");
    const place = this.messages.findIndex(isLater);
    this.#insert(stored, place < 0 ? this.messages.length : place);
  }

  #insert(message, place) {
    this.messages.splice(place, 0, message);
    if (message.role !== "buyer") this.#repliesShown += 1;
  }

  #openProposals() {
    return this.messages.filter(({ proposal }) => proposal?.status === "open");
  }

  // A guest cannot write to a session that the server has erased, and starts a new one.
  #dropLostSession() {
    const lost = this.#bookmark.isGuest && this.#bookmark.sessionId !== null;
    if (lost) this.#bookmark.forget();
    return lost;
  }
}

// crypto.randomUUID is missing on plain HTTP pages.
function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
