// Sketches of an interface. Each acts at 1, 1.5 and 2 s into its scene, where the score has ticks.
window.drawPicture = (() => {
  const { append, ease, play } = window.kit;
  const onTicks = { at: 0.95, stagger: 0.5, seconds: 0.5, easing: ease.pop };
  const arriving = { at: 0.2, stagger: 0.08 };

  function styled(parent, className, style) {
    const element = append(parent, className);
    Object.assign(element.style, style);
    return element;
  }

  /** Two bars that stand for a heading and a line of text. `width` is a percentage. */
  function lines(parent, width) {
    const group = append(parent, "lines");
    styled(group, "line strong", { width: `${width}%` });
    styled(group, "line", { width: `${width * 0.6}%` });
  }

  function checklist(picture) {
    const tasks = [78, 58, 88, 66].map((width) => {
      const task = append(picture, "task");
      append(task, "box");
      lines(task, width);
      return task;
    });
    const checks = tasks.slice(0, 3).map((task) => append(task.firstChild, "done"));
    checks.forEach((done) => append(done, "check"));
    play(tasks, { opacity: [0, 1], translate: ["0 50px", "0 0"] }, arriving);
    play(checks, { scale: [0, 1] }, onTicks);
  }

  function schedule(picture) {
    const bookings = ["deep", "pen", "soft", "pen"].map((colour, row) => {
      const width = `${[280, 250, 280, 230][row]}px`;
      const booking = styled(picture, "booking", { width, background: `var(--${colour})` });
      append(booking, "owner");
      append(booking, "line");
      return booking;
    });
    play(bookings, { opacity: [0, 1], transform: ["translateX(-40px)", "none"] }, arriving);
    [110, 205, 330].forEach((distance, index) => {
      const at = onTicks.at + index * onTicks.stagger;
      play(bookings[index + 1], { translate: ["0", `${distance}px`] }, { at, seconds: 0.7 });
    });
  }

  function chat(picture) {
    const bubbles = [92, 100, 72, 84].map((width) => {
      const bubble = append(picture, "bubble");
      lines(bubble, width);
      return bubble;
    });
    play(bubbles, { opacity: [0, 1], scale: [0.6, 1] }, { ...onTicks, at: 0.45 });
  }

  function chart(picture) {
    lines(picture, 42);
    const plot = append(picture, "bars");
    const bars = [22, 36, 30, 54, 72, 96].map((height, index) =>
      styled(plot, "bar", {
        height: `${height}%`,
        background: `var(--${["line", "line", "line", "soft", "pen", "deep"][index]})`,
      }),
    );
    play(bars.slice(0, 3), { translate: ["0 100%", "0 0"] }, arriving);
    play(bars.slice(3), { translate: ["0 100%", "0 0"] }, { ...onTicks, easing: ease.out });
  }

  return (frame, kind) => {
    const toolbar = append(frame, "toolbar");
    for (let dot = 0; dot < 3; dot++) append(toolbar, "");
    const draw = { checklist, schedule, chat, chart }[kind] ?? checklist;
    draw(append(frame, `picture ${draw.name}`));
  };
})();
