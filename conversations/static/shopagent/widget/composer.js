import { MAX_LENGTH } from "./conversation.js";
import { element, icon } from "./dom.js";

// Safari ends the composition before it reports the key, and marks that key only by this code.
const IME_KEY_CODE = 229;

export const belongsToIme = (event) => event.isComposing || event.keyCode === IME_KEY_CODE;

/** The text box and its send button. */
export class Composer {
  #strings;
  #onSend;
  #input;
  #send;
  #warning = element("p", { class: "failure", role: "alert", hidden: true });

  constructor({ strings, onSend }) {
    this.#strings = strings;
    this.#onSend = onSend;
    this.#input = element("textarea", {
      rows: "1",
      placeholder: strings.placeholder,
      "aria-label": strings.message,
      enterkeyhint: "send",
      oninput: () => this.#refresh(),
      onkeydown: (event) => {
        if (event.key === "Enter" && !event.shiftKey && !belongsToIme(event)) this.#submit(event);
      },
    });
    this.#send = element("button", { class: "send", "aria-label": strings.send }, icon("send"));
    this.node = element(
      "form",
      { class: "composer", onsubmit: (event) => this.#submit(event) },
      this.#warning,
      element("div", { class: "field" }, this.#input, this.#send),
    );
  }

  focus() {
    this.#input.focus();
  }

  clear() {
    this.#input.value = "";
    this.#refresh();
  }

  #submit(event) {
    event.preventDefault();
    if (this.#send.disabled) return;
    this.#onSend(this.#input.value);
    this.clear();
    this.focus();
  }

  #refresh() {
    const length = [...this.#input.value.trim()].length;
    const tooLong = length > MAX_LENGTH;
    this.#send.disabled = length === 0 || tooLong;
    this.#warning.hidden = !tooLong;
    this.#warning.textContent = tooLong ? this.#strings.tooLong(length - MAX_LENGTH) : "";
    this.#input.style.height = "";
    if (length) this.#input.style.height = `${this.#input.scrollHeight}px`;
  }
}
