// Each link in the <nav> names a <section>, and one of them shows at a time.
const links = [...document.querySelectorAll("nav a")];

function show() {
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    document.querySelector(link.hash).hidden = link !== chosen;
  }
}

addEventListener("hashchange", show);
show();
