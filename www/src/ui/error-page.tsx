export function ErrorPage({ title, cause }: { title: string; cause: string }) {
  return (
    <main class="plain-message">
      <h1>{title}</h1>
      <p>{cause}</p>
    </main>
  );
}
