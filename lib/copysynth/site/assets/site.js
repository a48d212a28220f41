"use strict";

for (const section of document.querySelectorAll(".example")) addAbx(new Player(section));

// An alignment example: the playhead follows the audio, and a click on the spectrogram plays from there.
for (const example of document.querySelectorAll(".aligned")) {
  const [audio, timeline, image, playhead] = ["audio", ".timeline", "img", ".playhead"].map((part) => example.querySelector(part));
  const seconds = Number(timeline.dataset.seconds);
  const follow = () => {
    playhead.style.left = `calc(${(100 * audio.currentTime) / seconds}% - 2px)`;
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.onplay = audio.onseeked = follow;
  image.onclick = async (event) => {
    await load(audio);
    audio.currentTime = (seconds * event.offsetX) / image.clientWidth;
    audio.play();
  };
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
