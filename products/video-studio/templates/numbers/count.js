// Counts up a figure as it was typed: "$1.2M", "98%", "12,400", "4,9", "24/7".
// Only digits change, so nothing depends on knowing the writer's locale.
window.countUp = (() => {
  const NUMBER = /[0-9](?:[.,'’\s]?[0-9])*/g;

  function partOf(number, progress) {
    const digits = number.replace(/\D/g, "");
    // "#1" has nothing to count through, and "#0" would say the wrong thing.
    if (digits === "1") return number;
    const counted = [...String(Math.floor(Number(digits) * progress)).padStart(digits.length, "0")];
    const text = number.replace(/\d/g, () => counted.shift());
    if (number.startsWith("0")) return text;
    // A last separator that is not followed by exactly three digits is a decimal point.
    const decimals = number.match(/[.,](\d{1,2}|\d{4,})$/)?.[0].length ?? 0;
    const whole = text.slice(0, text.length - decimals);
    return whole.replace(/^[0\D]+(?=\d)/, "") + text.slice(whole.length);
  }

  /** The figure at `progress`, from 0 to 1. At 1 it is exactly what was typed. */
  return (figure, progress) =>
    progress >= 1 ? figure : figure.replace(NUMBER, (number) => partOf(number, progress));
})();
