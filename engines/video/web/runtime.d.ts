/** The parts of the HyperFrames runtime and of anime.js that our scripts use. */
interface Window {
  anime?: { engine?: { _head?: AnimeTimer }; Timer: new () => AnimeTimer };
  __hf: {
    buildReady?: Record<string, unknown>;
    onSwallowed?: (event: { label: string; error: unknown }) => void;
  };
  __renderReady?: boolean;
  __hfStartupError?: string;
  __player: { getDuration(): number; renderSeek(seconds: number): void };
  __timelines: Record<string, unknown>;
  __hfResolveMediaStartSeconds(element: Element): number;
  __hfWaitForSeekCompletion(): Promise<void>;
}

interface AnimeTimer {
  paused: boolean;
  _next?: AnimeTimer;
}
