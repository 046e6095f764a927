const { tokenUrl } = document.body.dataset;
if (tokenUrl) ShopAgent.signIn(async () => (await (await fetch(tokenUrl)).json()).token);

for (const button of document.querySelectorAll("[data-question]")) {
  button.addEventListener("click", () => ShopAgent.send(button.dataset.question));
}
