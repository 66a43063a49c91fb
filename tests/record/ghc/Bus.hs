-- A channel that nobody reads keeps all that is written to its copy. Its cost centres have backslashes in their names.
module Main (main) where

import Control.Concurrent (Chan, dupChan, newChan, readChan, writeChan)
import Control.Monad (forM_)

{-# NOINLINE newBus #-}
newBus :: IO (Chan [Int])
newBus = newChan

main :: IO ()
main = do
  bus <- newBus
  mine <- dupChan bus
  forM_ [1 .. 40000] $ \number -> do
    writeChan bus [number .. number + 9]
    message <- readChan mine
    sum message `seq` return ()
  readChan bus >>= print
