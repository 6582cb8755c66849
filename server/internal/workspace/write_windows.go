package workspace

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func hasHardLinks(file *os.File) (bool, error) {
	var info windows.ByHandleFileInformation
	err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return info.NumberOfLinks > 1, err
}

// copyAttributes gives a new file the owner and the access list of the one at path.
func copyAttributes(path string, _ fs.FileInfo, to *os.File) error {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts)
	if err != nil {
		return err
	}
	owner, _, ownerErr := descriptor.Owner()
	access, _, accessErr := descriptor.DACL()
	err = errors.Join(ownerErr, accessErr)
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, parts, owner, nil, access, nil)
}
