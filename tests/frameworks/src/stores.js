import { configureStore, createSlice } from "@reduxjs/toolkit";
import { atom } from "jotai";
import { create } from "zustand";

export const useBagStore = create((set) => ({
  goods: [],
  busy: false,
  put: (good) => set((bag) => ({ goods: [...bag.goods, good] })),
}));

export const useDraftStore = create(() => ({ draft: "none" }));

export const likesAtom = atom(0);

export const member = createSlice({
  name: "member",
  initialState: { tier: "basic", sessionToken: "tk-0000-first" },
  reducers: { promoted: () => ({ tier: "gold", sessionToken: "tk-1111-second" }) },
});

export const store = configureStore({ reducer: { member: member.reducer } });
