// A Spillgate handler that does next to nothing.

export default async function handle(job) {
  return job.payload.toUpperCase();
}
