import { button, element, icon } from "./dom.js";

export const PHOTO_TYPES = ["image/jpeg", "image/png", "image/webp"];
const MAX_BYTES = 15 * 1024 * 1024;

/** Why the server would refuse a file, as a key of `strings.photoFaults`, if that is plain here. */
export function faultOf({ type, size }) {
  if (!PHOTO_TYPES.includes(type)) return "type";
  return size > MAX_BYTES ? "size" : null;
}

/** A photo's thumbnail, which opens it in full. `load` resolves to the picture's blob URL. */
export function thumbnail(load, strings) {
  const picture = element("img", { alt: strings.photo });
  const retry = element("span", {}, strings.photoFailed);
  const node = button({ class: "photo", onclick: () => (picture.src ? enlarge() : show()) });

  async function show() {
    node.replaceChildren(element("span", { class: "unseen" }, strings.photo));
    try {
      picture.src = await load();
      node.replaceChildren(picture);
    } catch {
      node.replaceChildren(retry);
    }
  }

  function enlarge() {
    const viewer = element(
      "dialog",
      {
        class: "viewer",
        "aria-label": strings.photo,
        onclick: () => viewer.close(),
        onclose: () => viewer.remove(),
      },
      picture.cloneNode(),
      button({ class: "close", "aria-label": strings.closePhoto }, icon("close")),
    );
    node.closest(".widget").appendChild(viewer).showModal();
  }

  show();
  return node;
}
