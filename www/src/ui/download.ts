export function download(name: string, content: BlobPart, type: string): void {
  const url = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  // The download has started by the time that this timer fires, so the URL can be revoked.
  setTimeout(() => URL.revokeObjectURL(url));
}
