"use strict";

// A link such as listen.html#recording=a&system=b&edit=unedited opens that clip, or says why there is none.
function followLink() {
  const { recording, system, edit } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  document.querySelector(".unplayable")?.remove();
  if (!system) return;
  const players = [...document.querySelectorAll(".cs-player")].filter((each) => !recording || each.dataset.recording === recording);
  const section = players.find((each) => each.player.find(system, edit));
  if (section) {
    section.player.choose(system, edit);
    section.focus({ preventScroll: true });
    return section.scrollIntoView();
  }
  const why = document.getElementById("why-no-audio")?.textContent ?? "";
  const notice = Object.assign(document.createElement("p"), { className: "cs-warning unplayable", role: "alert" });
  notice.textContent = `There is no audio here of ${[recording, system, edit].filter(Boolean).join(", ")}. ${why}`;
  document.querySelector("main").prepend(notice);
  scrollTo(0, 0);
}

addEventListener("DOMContentLoaded", followLink);
addEventListener("hashchange", followLink);
