// The most pressing banner is in the page's title, and stays in sight however far the page is scrolled.

const ownTitle = document.title;
const [inSight, headline] = ["in-sight", "headline"].map((id) => document.getElementById(id));
const shown = (id) => !document.getElementById(id).hidden;
const set = (node, property, value) => node[property] === value || (node[property] = value);
const mostPressing = () => document.querySelector("main .alert.danger") ?? document.getElementById("unwatched");

function show() {
  const banner = mostPressing();
  const words = (banner?.querySelector("[role=alert]") ?? banner)?.textContent;
  const scrolledPast = banner && banner.getBoundingClientRect().top < inSight.getBoundingClientRect().bottom;
  set(headline, "hidden", !scrolledPast);
  set(headline.firstChild, "textContent", scrolledPast ? words : "");
  const title = [shown("not-live") && "NOT LIVE", banner && `⚠ ${words}`, ownTitle].filter(Boolean).join(" · ");
  set(document, "title", shown("logged-out") ? "LOGGED OUT · reidweb" : title);
}

for (const moment of ["tick", "reread", "scroll"]) document.addEventListener(moment, show);
headline.addEventListener("click", () => scrollTo(0, 0));
