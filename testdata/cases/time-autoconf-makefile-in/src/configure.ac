AC_INIT([crank], [1.0])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
