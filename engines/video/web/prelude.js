/**
 * Runs before the runtime and the page's scripts. An animation would run on the wall clock until the
 * runtime found it, and keep that head start, so each one begins paused.
 */
{
  const { animate } = Element.prototype;
  /** @type {Element["animate"]} */
  Element.prototype.animate = function (keyframes, options) {
    const animation = animate.call(this, keyframes, options);
    animation.pause();
    return animation;
  };
}
