import http from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";

/** Serves what `find` gives for each path, and returns the server's address. */
export async function serve(
  t: TestContext,
  find: (path: string) => string | Buffer,
): Promise<string> {
  const server = http.createServer(({ url = "" }, response) => {
    try {
      const body = find(url);
      response.setHeader("Content-Type", url.endsWith("/") ? "text/html" : "application/json");
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise<void>((ready) => server.listen(0, "127.0.0.1", ready));
  t.after(() => server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
