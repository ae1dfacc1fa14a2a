// The network between a browser and the server, as something that a test can break.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Server } from "./processes.ts";

export class Relay {
  url = "";
  /** Like a proxy that was not set up for them. */
  refusesSockets = false;
  /** Requests arrive and their replies do not. */
  losesReplies = false;
  private isCut = false;
  private readonly open = new Set<Socket>();
  private readonly listener = createServer();

  async start(server: Server): Promise<this> {
    this.listener.on("connection", (browser) => {
      const upstream = connect(Number(new URL(server.url).port), "127.0.0.1");
      const end = () => [browser, upstream].forEach((socket) => socket.destroy());
      for (const socket of [browser, upstream]) socket.on("error", end).on("close", end);
      this.open.add(browser);
      browser.on("data", (bytes) => {
        const isRefused = this.isCut || (this.refusesSockets && /^upgrade: websocket/im.test(String(bytes)));
        if (isRefused) end();
        else upstream.write(bytes);
      });
      upstream.on("data", (bytes) => (this.losesReplies ? end() : browser.write(bytes)));
    });
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
    return this;
  }

  cut(): void {
    this.isCut = true;
    for (const socket of this.open) socket.destroy();
  }

  mend(): void {
    this.isCut = this.losesReplies = false;
  }

  dispose(): void {
    this.cut();
    this.listener.close();
  }
}
