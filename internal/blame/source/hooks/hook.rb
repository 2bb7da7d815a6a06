# Logs, or holds constant, the calls by which a project's Ruby reads the machine. See hooks.go.
module SandreproHook
  ROOT = "#{File.expand_path(ENV.fetch("SANDREPRO_ROOT"))}/".freeze
  HELD = ENV.fetch("SANDREPRO_HOLD").split("\n").freeze
  LOGGED = {}

  def self.held?
    caller_locations.each do |frame|
      # What a library does as it is loaded is not the doing of the line that requires it.
      return false if frame.base_label == "require"

      name = frame.absolute_path
      next unless name&.start_with?(ROOT) && name != __FILE__

      site = "#{name.delete_prefix(ROOT)}:#{frame.lineno}"
      LOGGED[site] ||= File.write(File.join(__dir__, "log"), "#{site}\n", mode: "a") if HELD.empty?
      return HELD.include?(site)
    end
    false
  end

  # The block is given what the real call returned.
  def self.wrap(owner, *names)
    names.each do |name|
      real = owner.method(name)
      owner.define_singleton_method(name) do |*args, **named, &block|
        value = real.call(*args, **named, &block)
        SandreproHook.held? ? yield(value) : value
      end
    end
  end

  case ENV.fetch("SANDREPRO_CAUSE")
  when "time"
    require "date"
    wrap(Time, :now) { Time.at(1_000_000_000) }
    wrap(Date, :today) { Date.new(2001) }
    wrap(DateTime, :now) { DateTime.new(2001) }
  when "timezone"
    wrap(Time, :now, :at, &:utc)
  when "fileordering"
    wrap(Dir, :entries, :children, &:sort)
  when "kernel", "domain_host"
    require "etc"
    require "socket"
    wrap(Etc, :uname) { |real| real.merge(nodename: "host", release: "1", version: "1") }
    wrap(Socket, :gethostname) { "host" }
  when "num_cpus"
    require "etc"
    wrap(Etc, :nprocessors) { 1 }
  when "random"
    wrap(Random, :urandom, :bytes) { |real| "\0".b * real.size }
  end
end
