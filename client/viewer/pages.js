// Which page is shown: the scenes, or the line work, whose code is fetched when it is first wanted.

import { addressWith, setting } from './address.js';
import { byId, press } from './dom.js';

const loadLineWork = () => import('./lines/main.js');

function showPage() {
  const page = setting('page') === 'lines' ? 'lines' : 'scenes';
  if (page !== document.body.dataset.page || document.activeElement === document.body) {
    document.body.dataset.page = page;
    byId(page === 'lines' ? 'map' : 'stage').focus();
  }
  press(['show-scenes', 'show-lines'], `show-${page}`);
  if (page === 'lines') loadLineWork();
}

/** @param {'lines' | undefined} page */
function goTo(page) {
  location.hash = addressWith({ page });
  showPage();
}

export function watchPages() {
  byId('show-scenes').onclick = () => goTo(undefined);
  byId('show-lines').onclick = () => goTo('lines');
  addEventListener('hashchange', showPage);
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', async (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    goTo('lines');
    (await loadLineWork()).openFile(file);
  });
  showPage();
}
