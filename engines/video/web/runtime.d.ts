/** The part of the HyperFrames runtime that our page script uses. */
interface Window {
  __renderReady?: boolean;
  __hfStartupError?: string;
  __player: { getDuration(): number; renderSeek(seconds: number): void };
  __timelines: Record<string, unknown>;
  __hfResolveMediaStartSeconds(element: Element): number;
  __hfWaitForSeekCompletion(): Promise<void>;
}
