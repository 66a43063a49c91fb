/* While the page takes in what a recording has gained, nothing is dimmed and nothing scrolls: the user asked for none of it. */

export function setRefreshing(isOn: boolean): void {
  document.body.classList.toggle("refreshing", isOn);
}

export function isRefreshing(): boolean {
  return document.body.classList.contains("refreshing");
}
