package field

import "unsafe"

// PlainList is List for items that are plain: made of nothing but int32s, which
// each walks in their order. It writes them straight from memory, which is far quicker.
func PlainList[T any](w *Walker, name string, items *[]T, limit int, each func(*T, *Walker)) {
	length(w, name, items, limit)
	PlainEach(w, name, *items, each)
}

// PlainEach is Each for plain items.
func PlainEach[T any](w *Walker, name string, items []T, each func(*T, *Walker)) {
	if w.mode != writing {
		Each(w, name, items, each)
		return
	}
	w.Put(unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(items[0]))/4)...)
}
