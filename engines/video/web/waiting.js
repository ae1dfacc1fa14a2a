/** Waiting with a limit, and failing in words meant for the composition's author. */

const PATIENCE_SECONDS = 10;
const { setTimeout, clearTimeout } = window.__clock.real;

/** The driver passes this error's message on as it is. */
export class Refusal extends Error {
  name = "Refusal";
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {string} complaint What did not happen, as the start of a sentence.
 * @param {string} fix
 * @returns {Promise<T>}
 */
export function within(promise, complaint, fix) {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Refusal(`${complaint} within ${PATIENCE_SECONDS} seconds. ${fix}`));
    const timer = setTimeout(giveUp, PATIENCE_SECONDS * 1000);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @param {() => unknown} condition */
export async function until(condition) {
  while (!condition()) await sleep(2);
}

/** @param {number} milliseconds On the wall clock. */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
