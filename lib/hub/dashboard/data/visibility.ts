import { Observable } from './observable';

/** Over HTTP/1.1 all tabs share six connections to a host, so a hidden tab closes its streams. */
export const visible = new Observable(!document.hidden);
document.addEventListener('visibilitychange', () => visible.set(!document.hidden));
