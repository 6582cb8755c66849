package catalog

// NCCLTypeSize returns the bytes of an element of the ncclDataType_t with the given name, or 0.
func NCCLTypeSize(name string) int64 {
	switch name {
	case "ncclChar", "ncclInt8", "ncclUint8":
		return 1
	case "ncclHalf", "ncclFloat16", "ncclBfloat16":
		return 2
	case "ncclInt", "ncclInt32", "ncclUint32", "ncclFloat", "ncclFloat32":
		return 4
	case "ncclInt64", "ncclUint64", "ncclDouble", "ncclFloat64":
		return 8
	}
	return 0
}
