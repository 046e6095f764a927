// Keeps an inbox page up to date. It asks for a cheap pulse, and for the page only when that changes.
import { belongsToIme } from "../shopagent/widget/composer.js";

const VISIBLE_MS = 2_000;
const HIDDEN_MS = 30_000;
const TIMEOUT_MS = 20_000;
const IN_USE = 'dialog[open], input[type="checkbox"]:checked, input:focus';

const { pulse: pulseUrl, page: pageUrl } = document.querySelector("[data-pulse]").dataset;
const thread = document.getElementById("thread");
const composer = document.getElementById("composer");
let shownPulse = null;
let latest = null;
let timer;

// A redirect leads to the sign-in page.
const request = (url, options) =>
  fetch(url, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS), ...options });

async function read(url) {
  const response = await request(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.text();
}

async function refresh() {
  const offline = document.getElementById("offline");
  try {
    const pulse = await read(pulseUrl);
    if (pulse !== shownPulse) {
      latest = new DOMParser().parseFromString(await read(pageUrl), "text/html");
      shownPulse = pulse;
    }
    show(latest);
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, document.hidden ? HIDDEN_MS : VISIBLE_MS);
}

/** Moves the parts of a fresh page into this one. A part that is in use waits for the next round. */
function show(page) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || part.querySelector(IN_USE) || part.matches(":active")) continue;
    const { scrollTop } = part;
    part.replaceWith(fresh);
    fresh.scrollTop = scrollTop;
  }
  // The conversation only grows, so a selection or an opened citation stays as it is.
  for (const entry of page.querySelectorAll("#thread > :not(#earlier)")) {
    if (!document.getElementById(entry.id)) thread.append(entry);
  }
}

async function send(event) {
  event.preventDefault();
  const { text } = composer.elements;
  const fault = composer.querySelector("[role=alert]");
  if (text.readOnly || !text.value.trim()) return;
  text.readOnly = true;
  try {
    const response = await request(composer.action, { method: "POST", body: new FormData(composer) });
    const isExplained = [400, 409].includes(response.status);
    if (!response.ok && !isExplained) throw new Error(`It answered ${response.status}`);
    fault.textContent = await response.text();
    if (response.ok) text.value = "";
  } catch {
    fault.textContent = composer.dataset.failed;
  }
  text.readOnly = false;
  text.focus();
  await refresh();
  thread.parentElement.scrollTop = 0;
}

composer?.addEventListener("submit", send);
composer?.elements.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !belongsToIme(event)) send(event);
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
timer = setTimeout(refresh, VISIBLE_MS);
