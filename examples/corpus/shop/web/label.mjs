export const label = (cents) => `€${(cents / 100).toFixed(2)}`;
