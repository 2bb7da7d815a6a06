project('dial')
custom_target('icons', output: 'icons.inc', build_by_default: true,
  command: [find_program('tools/icons.py'), meson.current_source_dir() / 'icons', '@OUTPUT@'])
