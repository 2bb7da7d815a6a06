project('dial', 'c')

plugins = meson.project_source_root() / 'plugins'

executable('dial', 'dial.c',
  c_args: ['-DPLUGIN_PATH="@0@"'.format(plugins)])
