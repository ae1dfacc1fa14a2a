/** The parts of the HyperFrames runtime and of anime.js that our scripts use. */
interface Window {
  anime?: { engine?: { _head?: AnimeTimer; useDefaultMainLoop: boolean }; Timer: new () => AnimeTimer };
  gsap?: unknown;
  /** From `prelude.js`. */
  __clock: {
    real: RealClock;
    /** Moves the page's time, and runs nothing. */
    set(milliseconds: number): void;
    /** Runs the timers that are due, and then one animation frame. */
    runDue(): Promise<void>;
    /** Before the first frame: runs what would come due in this long, while the time stays at zero. */
    hurry(milliseconds: number): Promise<void>;
  };
  /** From `video.js`. */
  __video: { header(url: string): FootageHeader; shadowRoots: ShadowRoot[] };
  __HF_EXPORT_RENDER_SEEK_CONFIG: { fps: number };
  __hf: {
    buildReady?: Record<string, unknown>;
    onSwallowed?: (event: { label: string; error: unknown }) => void;
  };
  __hfReseekGpu(seconds: number): void;
  __renderReady?: boolean;
  __hfStartupError?: string;
  __player: { getDuration(): number; renderSeek(seconds: number): void };
  __timelines: Record<string, unknown>;
  __hfResolveMediaStartSeconds(element: Element): number;
  __hfWaitForSeekCompletion(): Promise<void>;
}

/** The browser's own timers. The globals of these names follow the video's clock. */
type RealClock = Pick<
  typeof globalThis,
  "setTimeout" | "setInterval" | "clearTimeout" | "requestAnimationFrame" | "cancelAnimationFrame" | "Date"
>;

interface FootageHeader {
  width: number;
  height: number;
  seconds: number;
  hasAlpha: boolean;
}

interface AnimeTimer {
  paused: boolean;
  _next?: AnimeTimer;
}
