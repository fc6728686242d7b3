export function download(name: string, content: BlobPart, type: string): void {
  const url = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  // The click has taken hold of the data by the time that this runs.
  setTimeout(() => URL.revokeObjectURL(url));
}
