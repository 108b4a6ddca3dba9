import { render } from 'preact';

render(<h1>shardkit</h1>, document.getElementById('app')!);
