AC_INIT([crank], [1.0])

where=`uname -n`

AC_SUBST([BUILD_PLACE], [$where])
AC_CONFIG_FILES([info.txt])
AC_OUTPUT
