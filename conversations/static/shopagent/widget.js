// The one script that a shop embeds. It loads the rest as modules, and keeps calls in order meanwhile.
(() => {
  if (window.ShopAgent?.signIn) return;
  const script = document.currentScript;
  const widget = import(new URL("widget/main.js", script.src).href).then((main) =>
    main.start({ ...script.dataset, server: new URL("../../", script.src).href }),
  );
  window.ShopAgent = {};
  for (const name of ["signIn", "signOut", "open", "close", "send"]) {
    window.ShopAgent[name] = (...args) => widget.then((started) => started[name](...args));
  }
})();
