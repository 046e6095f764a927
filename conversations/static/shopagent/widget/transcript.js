import { arrange, element } from "./dom.js";
import { PARTS } from "./parts.js";
import { richText } from "./richtext.js";

const NEAR_END_PX = 80;
const PAUSE_MS = 30 * 60_000;
const UNFINISHED_CITATION = /\s?\[[^[\]\s]{0,200}$/;

/** The scrolling list of messages. A node is redrawn only when what it shows has changed. */
export class Transcript {
  #strings;
  #language;
  #greeting;
  #drawn = new WeakMap();
  #draftText = element("div", { class: "bubble", "aria-hidden": "true" });
  #progress = element("p", { class: "progress" });
  // Screen readers hear the progress and then the whole reply, not each piece of it.
  #draft = element("div", { class: "message draft" }, this.#draftText, this.#progress);
  #newestQuestion = null;

  constructor({ strings, language, greeting }) {
    this.#strings = strings;
    this.#language = language;
    const text = greeting || strings.greeting;
    this.#greeting = element(
      "div",
      { class: "message greeting" },
      element("p", { class: "bubble" }, text),
    );
    this.node = element("div", {
      class: "log",
      role: "log",
      tabindex: "0",
      "aria-label": strings.messages,
    });
  }

  render(conversation) {
    const { messages, draft } = conversation;
    const question = messages.filter(({ request }) => request).at(-1);
    const { scrollHeight, scrollTop, clientHeight } = this.node;
    const follow =
      scrollHeight - scrollTop - clientHeight < NEAR_END_PX || question !== this.#newestQuestion;
    this.#newestQuestion = question;

    const nodes = [this.#greeting];
    messages.forEach((message, index) => {
      const isLast = index === messages.length - 1;
      const context = { conversation, strings: this.#strings, language: this.#language, isLast };
      nodes.push(this.#drawMessage(message, messages[index - 1], context));
      const isAnswered = draft?.question === message && !conversation.isWithPerson;
      if (isAnswered) nodes.push(this.#drawDraft(draft));
    });
    arrange(this.node, nodes);
    if (follow) this.scrollToEnd();
  }

  scrollToEnd() {
    this.node.scrollTop = this.node.scrollHeight;
  }

  #drawMessage(message, previous, context) {
    if (!this.#drawn.has(message)) {
      const node = element("div", { class: `message ${message.role}` });
      this.#drawn.set(message, {
        node,
        time: this.#timeAfterPause(message, previous),
        parts: new Map(),
      });
    }
    const { node, time, parts } = this.#drawn.get(message);
    for (const part of PARTS) {
      const state = part.state(message, context);
      const key = JSON.stringify(state || null);
      if (parts.get(part)?.key === key) continue;
      parts.set(part, { key, node: state && part.draw(state, message, context) });
    }
    node.dataset.delivery = message.delivery ?? "";
    arrange(node, [time, ...PARTS.map((part) => parts.get(part).node)].filter(Boolean));
    return node;
  }

  #timeAfterPause({ created_at }, previous) {
    if (!created_at) return null;
    const time = new Date(created_at);
    if (previous && time - new Date(previous.created_at ?? Date.now()) < PAUSE_MS) return null;
    const text = time.toLocaleString(this.#language, { dateStyle: "medium", timeStyle: "short" });
    return element("time", { datetime: created_at }, text);
  }

  #drawDraft({ text, tool }) {
    const { tools, thinking } = this.#strings;
    const progress = tool ? (tools[tool] ?? tools.other) : thinking;
    if (this.#progress.textContent !== progress) this.#progress.textContent = progress;
    this.#progress.hidden = Boolean(text) && !tool;
    this.#draftText.hidden = !text;
    this.#draftText.replaceChildren(...richText(text.replace(UNFINISHED_CITATION, ""), () => ""));
    return this.#draft;
  }
}
