// Marks the section in view in the menu, and keeps that entry visible where the menu scrolls.

const sectionInView = new IntersectionObserver(
  (entries) => {
    const entered = entries.find((entry) => entry.isIntersecting);
    if (!entered) return;
    const menu = document.querySelector("nav ul");
    for (const link of menu.querySelectorAll("a")) {
      const current = link.hash === `#${entered.target.id}`;
      link.ariaCurrent = current ? "location" : null;
      if (current) menu.scrollLeft = link.offsetLeft - menu.clientWidth / 3;
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);
document.querySelectorAll("main > [id]:not(#stale)").forEach((part) => sectionInView.observe(part));
