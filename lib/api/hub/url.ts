/** What is wrong with the address that an agent dials, as a clause. Its token may cross no network in the clear. */
export function hubUrlError(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLoopback = url?.protocol === 'http:' && ['127.0.0.1', '[::1]', 'localhost'].includes(url.hostname);
  if (!url || (url.protocol !== 'https:' && !isLoopback))
    return 'must be an https URL, such as https://hub.example.com';
  return url.username || url.password || url.search || url.hash
    ? 'must hold no user, password, query or fragment'
    : undefined;
}
