// One clip plays at a time, and a line follows it across its plots.
const players = document.querySelectorAll("audio");
for (const player of players) {
  const clip = player.closest(".clip");
  const follow = () => {
    clip.classList.toggle("playing", !player.paused);
    clip.style.setProperty("--played", 100 * player.currentTime / player.duration + "%");
    if (!player.paused) requestAnimationFrame(follow);
  };
  player.addEventListener("play", () => {
    for (const other of players) if (other !== player) other.pause();
    follow();
  });
}
