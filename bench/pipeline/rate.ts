export const STUB_ROWS_A_SECOND = 5000;
