import { Api } from "./api.js";
import { Conversation } from "./conversation.js";
import { Identity } from "./identity.js";
import { Panel } from "./panel.js";
import { Poller } from "./poller.js";
import { Bookmark } from "./bookmark.js";
import { chooseLanguage } from "./strings.js";

/** Builds the widget from the script tag's data attributes, and returns the public API. */
export async function start(options) {
  const language = chooseLanguage(options.language);
  const otherTabs = new BroadcastChannel(`shopagent:${options.server}`);
  const identity = new Identity({ onChange: changeBuyer });
  const guest = new Bookmark(options.server, null);
  let conversation = null;

  const greeting = options.greeting || options.greetings?.[language];
  const panel = new Panel({ ...options, language, greeting, onToggle: () => poller.wake() });
  const poller = new Poller({
    poll: () => conversation.sync(),
    isWatched: () => panel.isOpen,
    isWithPerson: () => conversation.isWithPerson,
  });

  function begin() {
    conversation?.end();
    conversation = new Conversation({
      api: new Api(options.server, identity, language),
      bookmark: new Bookmark(options.server, identity.buyer),
      language,
      onChange: () => panel.render(),
      onActivity: () => poller.hurry(),
    });
    panel.show(conversation);
    poller.wake();
  }

  function changeBuyer() {
    // A guest's session id is all that guards it, so it must not outlive that guest.
    guest.forget();
    begin();
  }

  begin();
  // An empty attribute is what a shop's template renders for a visitor who is not signed in.
  if (options.token) await identity.use(options.token).catch(console.error);
  otherTabs.onmessage = ({ data: buyer }) => {
    if (buyer === identity.buyer) identity.use(null);
  };
  await panel.mount();

  return {
    signIn: (token) => identity.use(token),
    async signOut() {
      if (identity.buyer === null) changeBuyer();
      else otherTabs.postMessage(identity.buyer);
      await identity.use(null);
    },
    open: () => panel.open(),
    close: () => panel.close(),
    async send(text) {
      await identity.settled;
      panel.open();
      conversation.ask(String(text));
    },
  };
}
