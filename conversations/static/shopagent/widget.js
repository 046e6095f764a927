// The one script that a shop embeds. It loads the rest as modules, and keeps calls in order meanwhile.
(() => {
  if (window.ShopAgent?.signIn) return;
  const script = document.currentScript;
  const server = new URL("../../", script.src).href;
  // The shop's colour and greeting. If they do not arrive, the widget has its own.
  const look = fetch(`${server}widget.json`, { credentials: "omit", signal: AbortSignal.timeout(3000) })
    .then((response) => response.json())
    .catch(() => ({}));
  const widget = import(new URL("widget/main.js", script.src).href).then(async (main) =>
    main.start({ ...(await look), ...script.dataset, server }),
  );
  window.ShopAgent = {};
  for (const name of ["signIn", "signOut", "open", "close", "send"]) {
    window.ShopAgent[name] = (...args) => widget.then((started) => started[name](...args));
  }
})();
