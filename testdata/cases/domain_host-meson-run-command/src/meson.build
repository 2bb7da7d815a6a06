project('dial', 'c', version: '0.9')

machine = run_command('hostname', check: true).stdout().strip()

conf = configuration_data()
conf.set_quoted('DIAL_VERSION', meson.project_version())
conf.set_quoted('DIAL_MACHINE', machine)
configure_file(output: 'config.h', configuration: conf)
executable('dial', 'dial.c')
