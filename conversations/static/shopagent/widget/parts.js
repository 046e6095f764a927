import { button, element, icon } from "./dom.js";
import { thumbnail } from "./photos.js";
import { richText } from "./richtext.js";

/*
 * A message is drawn as a column of parts. `state` picks what a part shows (nothing, if falsy), and
 * `draw` runs again only when that changes. Both get the context `{conversation, strings, language,
 * isLast}`. To add something to messages, add a part to PARTS.
 */

const author = {
  state: ({ role, notice }) => !notice && role,
  draw: (role, _, { strings }) =>
    element("span", { class: role === "staff" ? "author" : "unseen" }, strings.authors[role]),
};

const bubble = {
  // The card shows the summary, and its buttons stand in for the line on how to confirm.
  state: ({ text, proposal }) => (proposal ? text.split(proposal.summary)[0].trim() : text),
  draw: (text, message, { strings }) =>
    element(
      "div",
      { class: message.notice ? "notice" : "bubble" },
      message.role === "agent"
        ? richText(text, (id) => citationMark(id, message, strings))
        : element("p", {}, text),
    ),
};

const photo = {
  state: ({ photo, request, refusal }) => !refusal && Boolean(photo ?? request?.file),
  draw: (_, message, { conversation, strings }) =>
    thumbnail(() => conversation.photoUrl(message), strings),
};

const upload = {
  state: ({ request, delivery, progress }) =>
    request?.file && delivery === "sending" && { percent: Math.round(progress * 100) },
  draw: ({ percent }, _, { strings }) =>
    element("progress", { max: "100", value: String(percent), "aria-label": strings.uploading }),
};

// A photo starts no turn, so nothing else would tell the buyer what comes next.
const photoSent = {
  state: ({ photo }, { isLast }) => isLast && photo,
  draw: (_, __, { strings }) => element("p", { class: "note" }, strings.photoSent),
};

function citationMark(id, { citations }, strings) {
  const index = (citations ?? []).findIndex((citation) => citation.id === id);
  if (index < 0) return `[${id}]`;
  const reveal = ({ target }) => {
    const passage = target.closest(".message").querySelectorAll(".citation")[index];
    passage.open = true;
    passage.querySelector("summary").focus();
  };
  const label = strings.source(index + 1);
  return button({ class: "mark", "aria-label": label, onclick: reveal }, String(index + 1));
}

const proposal = {
  state: ({ proposal }, { conversation }) =>
    proposal && { status: proposal.status, busy: conversation.isDeciding(proposal) },
  draw({ status, busy }, message, { conversation, strings, language }) {
    const { proposal } = message;
    const title = strings.proposalKinds[proposal.kind] ?? strings.proposalKinds.other;
    const action = (decision) => {
      const onclick = () => conversation.decide(proposal, decision, strings[decision]);
      return button({ class: decision, disabled: busy, onclick }, strings[decision]);
    };
    return element(
      "div",
      { class: "proposal", role: "group", "aria-label": title, "data-status": status },
      element(
        "div",
        { class: "proposal-head" },
        element("strong", {}, title),
        element("span", { class: "status" }, strings.proposalStatuses[status]),
      ),
      Number(proposal.amount) > 0 && element("div", { class: "amount" }, money(proposal, language)),
      richText(proposal.summary, (id) => citationMark(id, message, strings)),
      status === "open" &&
        element("div", { class: "actions" }, action("decline"), action("confirm")),
    );
  },
};

// The server's decimal string decides the digits, so that nothing is rounded here.
function money({ amount, currency }, language) {
  const minimumFractionDigits = amount.split(".")[1]?.length ?? 0;
  const style = { style: "currency", currency, minimumFractionDigits };
  return new Intl.NumberFormat(language, style).format(amount);
}

const citations = {
  state: ({ citations }) => citations?.length && citations.map(({ id }) => id),
  draw: (_, { citations }) => element("div", { class: "citations" }, citations.map(passage)),
};

function passage({ document, heading, text }, index) {
  const ontoggle = ({ target }) => target.open && target.scrollIntoView({ block: "nearest" });
  return element(
    "details",
    { class: "citation", ontoggle },
    element(
      "summary",
      {},
      element("span", { class: "mark" }, String(index + 1)),
      element("span", { class: "heading" }, heading || document),
      icon("chevron"),
    ),
    element("blockquote", {}, richText(text), element("cite", {}, document)),
  );
}

const rating = {
  state: ({ can_rate, rating }) => can_rate && { given: rating ?? null },
  draw: ({ given }, message, { conversation, strings }) =>
    element(
      "div",
      { class: "rating" },
      Object.entries(strings.ratings).map(([name, label]) => {
        const onclick = () => conversation.rate(message, name === given ? null : name);
        const pressed = String(name === given);
        return button(
          { class: name, title: label, "aria-label": label, "aria-pressed": pressed, onclick },
          icon("thumb"),
        );
      }),
    ),
};

const choices = {
  state: ({ choices }, { isLast }) => isLast && choices?.length && choices,
  draw: (choices, _, { conversation }) =>
    element(
      "div",
      { class: "choices" },
      choices.map((choice) => button({ onclick: () => conversation.ask(choice) }, choice)),
    ),
};

const withStaff = {
  state: ({ withStaff }, { isLast }) => isLast && withStaff,
  draw: (_, __, { strings }) => element("p", { class: "note" }, strings.withStaff),
};

const failure = {
  state: ({ delivery, failure, refusal }) => delivery === "failed" && { status: failure, refusal },
  draw: ({ status, refusal }, message, { conversation, strings }) =>
    element(
      "p",
      { class: "failure", role: "alert" },
      refusal ?? strings.failures[status] ?? strings.failures.other,
      !refusal && button({ onclick: () => conversation.send(message) }, strings.resend),
    ),
};

export const PARTS = [
  author,
  bubble,
  photo,
  upload,
  photoSent,
  proposal,
  citations,
  rating,
  choices,
  withStaff,
  failure,
];
