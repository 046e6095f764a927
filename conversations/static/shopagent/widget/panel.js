import { belongsToIme, Composer } from "./composer.js";
import { button, element, icon } from "./dom.js";
import { STRINGS } from "./strings.js";
import { Transcript } from "./transcript.js";

const phone = matchMedia("(max-width: 520px), (max-height: 480px)");
const touch = matchMedia("(pointer: coarse)");
const dark = matchMedia("(prefers-color-scheme: dark)");

/** The launcher and the chat window, in a shadow root that the shop's styles cannot reach. */
export class Panel {
  #host = element("shopagent-chat");
  #shadow = this.#host.attachShadow({ mode: "open" });
  #badge = element("span", { class: "badge", "aria-hidden": "true" });
  #announcer = element("span", { class: "unseen", role: "status" });
  #subtitle = element("p");
  #conversation;
  #strings;
  #onToggle;
  #transcript;
  #composer;
  #launcher;
  #dialog;
  #root;

  constructor({ language, title, greeting, color, theme, onToggle }) {
    const strings = (this.#strings = STRINGS[language]);
    this.#onToggle = onToggle;
    this.#transcript = new Transcript({ strings, language, greeting });
    this.#composer = new Composer({
      strings,
      onSend: (text) => this.#conversation.ask(text),
      onAttach: (file) => this.#conversation.attach(file),
    });
    this.#launcher = button(
      { class: "launcher", "aria-haspopup": "dialog", onclick: () => this.open() },
      icon("chat"),
      this.#badge,
    );
    this.#dialog = this.#buildDialog(title || strings.title);
    this.#root = element(
      "div",
      { class: "widget", lang: strings.tag },
      this.#launcher,
      this.#announcer,
      this.#dialog,
    );
    if (color && CSS.supports("color", color)) this.#root.style.setProperty("--accent", color);
    this.#followTheme(theme);
    document.addEventListener("visibilitychange", () => this.render());
    window.visualViewport?.addEventListener("resize", () => this.#fitAboveKeyboard());
    window.visualViewport?.addEventListener("scroll", () => this.#fitAboveKeyboard());
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** Joins the page, and appears once its styles have loaded. */
  async mount() {
    if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));
    await new Promise((onload, onerror) => {
      const href = new URL("widget.css", import.meta.url).href;
      this.#shadow.append(element("link", { rel: "stylesheet", href, onload, onerror }));
      document.body.append(this.#host);
    });
    this.#shadow.append(this.#root);
  }

  show(conversation) {
    this.#conversation = conversation;
    this.#composer.reset(conversation);
    this.render();
  }

  open() {
    if (!this.isOpen) {
      // On a phone it covers the page, which must then be out of reach of the keyboard too.
      if (phone.matches) this.#dialog.showModal();
      else this.#dialog.show();
      this.render();
      this.#transcript.scrollToEnd();
      this.#onToggle();
    }
    this.#takeFocus();
  }

  close() {
    this.#dialog.close();
  }

  render() {
    const hadFocus = this.#dialog.contains(this.#shadow.activeElement);
    this.#transcript.render(this.#conversation);
    // The button that was pressed may be gone now.
    if (hadFocus && this.isOpen && !this.#shadow.activeElement) this.#takeFocus();

    const { subtitle, withPerson } = this.#strings;
    this.#subtitle.textContent = this.#conversation.isWithPerson ? withPerson : subtitle;
    if (this.isOpen && !document.hidden) this.#conversation.markRead();
    const { unread } = this.#conversation;
    const news = unread ? this.#strings.unread(unread) : "";
    this.#badge.textContent = unread > 9 ? "9+" : String(unread);
    this.#badge.hidden = !unread;
    if (this.#announcer.textContent !== news) this.#announcer.textContent = news;
    this.#launcher.hidden = this.isOpen;
    this.#launcher.setAttribute(
      "aria-label",
      news ? `${this.#strings.open} (${news})` : this.#strings.open,
    );
  }

  #buildDialog(title) {
    const strings = this.#strings;
    const onkeydown = (event) => {
      // From outside, the text box looks like a plain element, and the page's shortcuts would fire.
      event.stopPropagation();
      if (event.key === "Escape" && !belongsToIme(event)) this.close();
    };
    const onclose = () => {
      this.render();
      this.#launcher.focus();
    };
    return element(
      "dialog",
      { class: "window", "aria-label": title, onkeydown, onclose },
      element(
        "div",
        { class: "top" },
        element("span", { class: "avatar" }, icon("chat")),
        element("div", {}, element("h2", {}, title), this.#subtitle),
        button(
          { class: "close", "aria-label": strings.close, onclick: () => this.close() },
          icon("close"),
        ),
      ),
      this.#transcript.node,
      this.#composer.node,
    );
  }

  // On a touch screen, focus in the text box would raise the keyboard over the reply.
  #takeFocus() {
    (touch.matches ? this.#transcript.node : this.#composer).focus();
  }

  #followTheme(theme) {
    const apply = () => {
      const isDark = theme === "dark" || (theme !== "light" && dark.matches);
      this.#root.classList.toggle("dark", isDark);
    };
    dark.addEventListener("change", apply);
    apply();
  }

  #fitAboveKeyboard() {
    const { height, offsetTop, scale } = window.visualViewport;
    if (scale !== 1) return;
    this.#root.style.setProperty("--visible-height", `${height}px`);
    this.#root.style.setProperty("--visible-top", `${offsetTop}px`);
  }
}
