import { MAX_LENGTH } from "./conversation.js";
import { button, element, icon } from "./dom.js";
import { faultOf, PHOTO_TYPES } from "./photos.js";

// Safari ends the composition before it reports the key, and marks that key only by this code.
const IME_KEY_CODE = 229;

export const belongsToIme = (event) => event.isComposing || event.keyCode === IME_KEY_CODE;

/** The text box, with its buttons for sending and for photos. */
export class Composer {
  #strings;
  #onSend;
  #onAttach;
  #input;
  #attach;
  #send;
  #warning = element("p", { class: "failure", role: "alert", hidden: true });

  constructor({ strings, onSend, onAttach }) {
    this.#onAttach = onAttach;
    this.#strings = strings;
    this.#onSend = onSend;
    this.#input = element("textarea", {
      rows: "1",
      placeholder: strings.placeholder,
      "aria-label": strings.message,
      enterkeyhint: "send",
      oninput: () => this.#refresh(),
      onpaste: (event) => this.#paste(event),
      onkeydown: (event) => {
        if (event.key === "Enter" && !event.shiftKey && !belongsToIme(event)) this.#submit(event);
      },
    });
    this.#send = element("button", { class: "send", "aria-label": strings.send }, icon("send"));
    const picker = element("input", {
      type: "file",
      accept: PHOTO_TYPES.join(),
      multiple: true,
      hidden: true,
      onchange: () => {
        this.#take([...picker.files]);
        picker.value = "";
      },
    });
    this.#attach = button(
      { class: "attach", "aria-label": strings.attach, onclick: () => picker.click() },
      icon("photo"),
    );
    this.node = element(
      "form",
      { class: "composer", onsubmit: (event) => this.#submit(event) },
      this.#warning,
      element("div", { class: "field" }, this.#input, picker, this.#attach, this.#send),
    );
  }

  focus() {
    this.#input.focus();
  }

  /** Starts afresh for a person. Only one who is signed in can send photos. */
  reset({ isGuest }) {
    this.#attach.hidden = isGuest;
    this.#clear();
  }

  #clear() {
    this.#input.value = "";
    this.#refresh();
  }

  #submit(event) {
    event.preventDefault();
    if (this.#send.disabled) return;
    this.#onSend(this.#input.value);
    this.#clear();
    this.focus();
  }

  #paste(event) {
    const { files } = event.clipboardData;
    // Office programs copy a picture of the text along with it.
    if (!files.length || event.clipboardData.getData("text/plain")) return;
    event.preventDefault();
    this.#take([...files]);
  }

  #take(files) {
    const { photoFaults } = this.#strings;
    if (this.#attach.hidden) return this.#warn(photoFaults.guest);
    for (const file of files) if (!faultOf(file)) this.#onAttach(file);
    const refused = files.filter(faultOf).map((file) => photoFaults[faultOf(file)](file.name));
    this.#warn(refused.join("\n"));
  }

  #warn(text) {
    this.#warning.hidden = !text;
    this.#warning.textContent = text;
  }

  #refresh() {
    const length = [...this.#input.value.trim()].length;
    const tooLong = length > MAX_LENGTH;
    this.#send.disabled = length === 0 || tooLong;
    this.#warn(tooLong ? this.#strings.tooLong(length - MAX_LENGTH) : "");
    this.#input.style.height = "";
    if (length) this.#input.style.height = `${this.#input.scrollHeight}px`;
  }
}
