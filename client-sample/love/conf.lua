function love.conf(settings)
    settings.window.title = "hitd: lantern"
    settings.window.width, settings.window.height = 960, 640
    settings.window.resizable = true
    settings.modules.audio, settings.modules.sound, settings.modules.physics = false, false, false
end
